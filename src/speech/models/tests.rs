use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::catalog::Repository;
use super::*;

const FILE: ModelFile = ModelFile {
    repository: Repository { name: "maker/model", revision: "r1", folder: "model" },
    path: std::borrow::Cow::Borrowed("onnx/weights.bin"),
    // Of "hello".
    sha256: Some("2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824"),
};

struct Hub {
    models: Models,
    requests: Arc<AtomicUsize>,
    dir: tempfile::TempDir,
}

impl Hub {
    fn serving(body: &'static str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let hub = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(AtomicUsize::new(0));
        let count = requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                BufReader::new(&stream)
                    .lines()
                    .map_while(std::io::Result::ok)
                    .find(String::is_empty);
                count.fetch_add(1, Ordering::SeqCst);
                write!(stream, "HTTP/1.1 200 OK\r\ncontent-length: 5\r\n\r\n{body}").unwrap();
            }
        });
        let dir = tempfile::tempdir().unwrap();
        let models = Models { cache: dir.path().into(), hub, ..Models::new(None) };
        Self { models, requests, dir }
    }

    fn read(&self) -> Result<String> {
        self.models.load(&FILE, |path| fs::read_to_string(path))
    }

    fn path(&self) -> PathBuf {
        self.dir.path().join("models/model/weights.bin")
    }

    fn requests(&self) -> usize {
        self.requests.load(Ordering::SeqCst)
    }
}

#[test]
fn many_users_at_once_download_once() {
    let hub = Hub::serving("hello");
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| assert_eq!(hub.read().unwrap(), "hello"));
        }
    });
    assert_eq!(hub.requests(), 1);
}

#[test]
fn a_wrong_or_cut_download_is_not_kept() {
    for body in ["jello", "he"] {
        let hub = Hub::serving(body);
        assert!(matches!(hub.read(), Err(Error::Download { .. })));
        assert!(!hub.path().exists());
    }
}

#[test]
fn an_overwritten_file_is_replaced() {
    let hub = Hub::serving("hello");
    hub.read().unwrap();
    fs::write(hub.path(), "hell").unwrap();
    assert_eq!(hub.read().unwrap(), "hello");
}

#[test]
fn a_file_that_rotted_under_its_seal_is_replaced() {
    let hub = Hub::serving("hello");
    hub.read().unwrap();
    let date = fs::metadata(hub.path()).unwrap().modified().unwrap();
    let mut file = File::create(hub.path()).unwrap();
    file.write_all(b"\xffello").unwrap();
    file.set_modified(date).unwrap();
    assert_eq!(hub.read().unwrap(), "hello");
}

#[test]
fn the_users_folder_is_only_read() {
    let mut hub = Hub::serving("hello");
    let folder = tempfile::tempdir().unwrap();
    hub.models.folder = Some(folder.path().into());
    let error = hub.read().unwrap_err().to_string();
    assert!(error.contains("maker/model/resolve/r1/onnx/weights.bin"), "{error}");

    create(&folder.path().join("model/weights.bin")).unwrap().write_all(b"hello").unwrap();
    assert_eq!(hub.read().unwrap(), "hello");
    assert_eq!(hub.requests(), 0);
}
