use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;
use std::thread::JoinHandle;
use std::time::Duration;

use hfr_weights::{Entry, Hub, Locator, Remote, VGG_FACE};

use crate::assert_says;

/// The first example of FIPS 180.
pub const ABC_SHA256: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

const NET: Entry = Entry {
    name: "net",
    files: &["net.head", "net.whole"],
    by_hand: "net.whole from its makers",
    remote: Some(Remote { model: "owner/net", file: "weights", bytes: 3, sha256: ABC_SHA256 }),
};

fn reply(status: &str, length: usize, body: &str) -> String {
    format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}")
}

fn hub_at(listener: &TcpListener) -> Hub {
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    Hub { endpoint, offline: false, timeout: Duration::from_secs(20) }
}

/// Answers one connection with each reply, and returns the requests.
fn serve(replies: Vec<String>) -> (Hub, JoinHandle<Vec<String>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let hub = hub_at(&listener);
    let next = move |reply: String| answer(&listener.accept().unwrap().0, &reply);
    (hub, std::thread::spawn(move || replies.into_iter().map(next).collect()))
}

fn answer(mut stream: &TcpStream, reply: &str) -> String {
    let lines = BufReader::new(stream).lines().map(Result::unwrap);
    let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    stream.write_all(reply.as_bytes()).unwrap();
    request.join("\n").to_lowercase()
}

fn files_in(folder: &Path) -> usize {
    std::fs::read_dir(folder).unwrap().count()
}

#[test]
fn the_leading_bytes_are_fetched_once_through_a_redirect() {
    let folder = tempfile::tempdir().unwrap();
    let (hub, server) =
        serve(vec![reply("302 Found\r\nLocation: /blob", 0, ""), reply("206 Partial", 3, "abc")]);
    let locator = Locator::default().downloading_from(hub, folder.path().join("new"));
    assert_eq!(locator.find(&NET), None);
    let path = locator.fetch(&NET).unwrap();
    assert_eq!(std::fs::read(&path).unwrap(), b"abc");
    let requests = server.join().unwrap();
    assert!(requests[0].starts_with("get /owner/net/resolve/main/weights "), "{requests:?}");
    assert!(requests.iter().all(|request| request.contains("range: bytes=0-2")), "{requests:?}");
    assert_eq!(locator.fetch(&NET).unwrap(), path);
    assert_eq!(files_in(&folder.path().join("new")), 1);
}

#[test]
fn a_mirror_may_ignore_the_range() {
    let folder = tempfile::tempdir().unwrap();
    let (hub, _) = serve(vec![reply("200 OK", 6, "abcdef")]);
    let path = Locator::default().downloading_from(hub, folder.path()).fetch(&NET).unwrap();
    assert_eq!(std::fs::read(path).unwrap(), b"abc");
}

#[test]
fn a_broken_download_is_resumed_while_it_gets_further() {
    let folder = tempfile::tempdir().unwrap();
    let fetch =
        |hub, name: &str| Locator::default().downloading_from(hub, folder.path().join(name)).fetch(&NET);
    let broken = reply("206 Partial", 3, "a");
    for (name, rest) in [("ranged", reply("206 Partial", 2, "bc")), ("whole", reply("200 OK", 4, "abcd"))] {
        let (hub, server) = serve(vec![broken.clone(), rest]);
        assert_eq!(std::fs::read(fetch(hub, name).unwrap()).unwrap(), b"abc");
        assert!(server.join().unwrap()[1].contains("range: bytes=1-2"));
    }
    let (hub, _) = serve(vec![broken, reply("200 OK", 3, "a")]);
    assert_says(fetch(hub, "stuck").unwrap_err(), &["disconnected"]);
}

#[test]
fn a_mirrors_password_reaches_no_other_server_and_no_message() {
    let folder = tempfile::tempdir().unwrap();
    let (store, store_server) = serve(vec![reply("403 Forbidden", 0, "")]);
    let (mut hub, mirror) =
        serve(vec![reply(&format!("302 Found\r\nLocation: {}/blob", store.endpoint), 0, "")]);
    let public = hub.endpoint.clone();
    hub.endpoint = public.replace("://", "://user:secret@");
    let error = Locator::default().downloading_from(hub, folder.path()).fetch(&NET).unwrap_err();
    assert!(!error.to_string().contains("secret"));
    assert_says(error, &[&public, "403"]);
    let authorized = [mirror, store_server].map(|server| server.join().unwrap()[0].contains("authorization"));
    assert_eq!(authorized, [true, false]);
}

/// Runs the test `name` again, in a process with these variables.
fn run_again(name: &str, variables: &[(&str, &str)]) {
    let mut again = Command::new(std::env::current_exe().unwrap());
    again.args(["--exact", name]).env_remove("NO_PROXY").env_remove("no_proxy").env_remove("HF_HUB_OFFLINE");
    for proxy in ["ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY"] {
        again.env_remove(proxy).env_remove(proxy.to_lowercase());
    }
    let output = again.envs(variables.iter().copied()).env("HFR_TEST_AGAIN", "1").output().unwrap();
    assert!(
        output.status.success() && String::from_utf8_lossy(&output.stdout).contains("1 passed"),
        "{output:?}"
    );
}

#[test]
fn the_token_reaches_the_hub_and_no_other_server_or_message() {
    if std::env::var_os("HFR_TEST_AGAIN").is_some() {
        let folder = tempfile::tempdir().unwrap();
        let locator = Locator::default().downloading_to(folder.path());
        let error = locator.fetch(&NET).unwrap_err();
        assert!(!format!("{locator:?} {error:?} {error}").contains("hf_secret"));
        return assert_says(error, &["401", "HF_TOKEN"]);
    }
    let (store, store_server) = serve(vec![reply("401 Unauthorized", 0, "")]);
    let (hub, server) = serve(vec![reply(&format!("302 Found\r\nLocation: {}/blob", store.endpoint), 0, "")]);
    let name = "downloads::the_token_reaches_the_hub_and_no_other_server_or_message";
    run_again(name, &[("HF_ENDPOINT", &hub.endpoint), ("HF_TOKEN", "hf_secret\n")]);
    assert!(server.join().unwrap()[0].contains("authorization: bearer hf_secret"));
    assert!(!store_server.join().unwrap()[0].contains("authorization"));
}

#[test]
fn a_busy_hub_is_asked_again_but_not_for_ever() {
    let folder = tempfile::tempdir().unwrap();
    let fetch = |replies: Vec<String>| {
        let (hub, server) = serve(replies);
        let fetched = Locator::default().downloading_from(hub, folder.path()).fetch(&NET);
        server.join().unwrap();
        fetched
    };
    let busy = |seconds: u32| reply(&format!("429 Too Many Requests\r\nRetry-After: {seconds}"), 0, "");
    assert_says(fetch(vec![busy(0); 6]).unwrap_err(), &["429", "5 more tries"]);
    assert_says(fetch(vec![busy(3600)]).unwrap_err(), &["429", "try again in 3600 s"]);
    let replies = vec![
        reply("503 Unavailable", 0, ""),
        reply("206 Partial", 3, "a"),
        busy(0),
        reply("206 Partial", 2, "bc"),
    ];
    assert_eq!(std::fs::read(fetch(replies).unwrap()).unwrap(), b"abc");
}

/// The hub never answers.
#[test]
fn a_socks_proxy_is_used() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    if std::env::var_os("HFR_TEST_AGAIN").is_some() {
        let folder = tempfile::tempdir().unwrap();
        Locator::default().downloading_from(hub_at(&listener), folder.path()).fetch(&NET).unwrap();
        return;
    }
    let address = format!("socks5://{}", listener.local_addr().unwrap());
    let proxy = std::thread::spawn(move || {
        // RFC 1928: agree on no authentication, then grant a connection to an IPv4 address.
        let (mut stream, _) = listener.accept().unwrap();
        for (asked, granted) in [(3, &[5, 0][..]), (10, &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])] {
            stream.read_exact(&mut vec![0; asked]).and_then(|()| stream.write_all(granted)).unwrap();
        }
        answer(&stream, &reply("206 Partial", 3, "abc"))
    });
    run_again("downloads::a_socks_proxy_is_used", &[("ALL_PROXY", &address)]);
    assert!(proxy.join().unwrap().starts_with("get /owner/net/"));
}

#[test]
fn a_failed_download_leaves_nothing_and_says_what_to_do() {
    let failures = [
        (reply("206 Partial", 3, "abd"), "SHA-256"),
        (reply("200 OK", 2, "ab"), "only 2 of 3 bytes"),
        (reply("206 Partial", 3, ""), "disconnected"),
        (reply("403 Forbidden", 0, ""), "403"),
        (reply("404 Not Found", 0, ""), "404"),
        (String::new(), "disconnected"),
    ];
    for (reply, cause) in failures {
        let folder = tempfile::tempdir().unwrap();
        let error = Locator::default().downloading_from(serve(vec![reply]).0, folder.path()).fetch(&NET);
        assert_says(
            error.unwrap_err(),
            &["owner/net", cause, "check the network", NET.by_hand, folder.path().to_str().unwrap()],
        );
        assert_eq!(files_in(folder.path()), 0);
    }
}

#[test]
fn a_silent_server_times_out() {
    let (folder, listener) = (tempfile::tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let hub = Hub { timeout: Duration::from_millis(100), ..hub_at(&listener) };
    let error = Locator::default().downloading_from(hub, folder.path()).fetch(&NET).unwrap_err();
    assert_says(error, &["timeout", NET.by_hand]);
}

#[test]
fn local_folders_come_first_and_offline_means_no_connection() {
    let [models, downloads] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let hub = Hub { offline: true, ..hub_at(&listener) };
    let locator = Locator::new([models.path()]).downloading_from(hub, downloads.path());
    assert_says(locator.fetch(&NET).unwrap_err(), &["HF_HUB_OFFLINE", models.path().to_str().unwrap()]);
    assert_says(locator.fetch(&VGG_FACE).unwrap_err(), &["not on the hub", "vgg_face_dag.pth"]);
    for path in [downloads.path().join("net.head"), models.path().join("net.whole")] {
        std::fs::write(&path, "abc").unwrap();
        assert_eq!(locator.fetch(&NET).unwrap(), path);
    }
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}
