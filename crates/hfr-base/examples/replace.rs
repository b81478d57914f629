//! Replaces the file named on the command line with standard input, which may be made from that file.

use std::io;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = PathBuf::from(std::env::args_os().nth(1).ok_or("name the file to replace")?);
    Ok(hfr_base::replace_file(&path, |file| io::copy(&mut io::stdin(), file).map(drop))?)
}
