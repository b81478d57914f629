/// Tells whoever listens, such as the command's progress bars, how far a task has come.
pub fn progress(task: &str, done: usize, total: usize) {
    tracing::info!(target: "progress", task, done = done as u64, total = total as u64);
}
