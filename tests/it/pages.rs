//! The routes behind the pages. `tests/clients` runs the pages themselves.

use serde_json::{Value as Json, json};

use crate::support::{Daemon, Setup};

const STORE_ROUTES: [&str; 6] =
    ["/", "/kiosk", "/v1/kiosk", "/v1/status", "/v1/lines", "/v1/clips/parking"];

async fn status(daemon: &Daemon, path: &str, (name, value): (&str, &str)) -> u16 {
    let client = verbatim::http::client().no_proxy().build().unwrap();
    let request = client.get(format!("http://{}{path}", daemon.address)).header(name, value);
    request.send().await.unwrap().status().as_u16()
}

#[tokio::test]
async fn the_store_is_behind_the_token_and_the_scripts_are_not() {
    let daemon = Setup { token: Some("sesame".into()), ..Setup::default() }.start().await;
    for path in STORE_ROUTES {
        assert_eq!(daemon.get(path).await.0, 401, "{path}");
        assert_eq!(daemon.get(&format!("{path}?token=sesame")).await.0, 200, "{path}");
    }
    assert_eq!(daemon.get("/web/client.js").await.0, 200);
}

#[tokio::test]
async fn another_site_cannot_read_the_store_even_by_pointing_its_name_here() {
    let config = "model.kind = 'keywords'\nserver.origins = ['https://kiosk.example']";
    let daemon = Daemon::with_config(config).await;
    for path in STORE_ROUTES {
        assert_eq!(status(&daemon, path, ("origin", "https://other.example")).await, 403);
        assert_eq!(status(&daemon, path, ("host", "other.example:8765")).await, 403);
        assert_eq!(status(&daemon, path, ("host", "kiosk.example")).await, 200);
        assert_eq!(status(&daemon, path, ("host", "localhost:8765")).await, 200);
    }
}

#[tokio::test]
async fn a_name_in_a_route_is_never_a_path() {
    let daemon = Daemon::start().await;
    for path in ["/web/..%2FCargo.toml", "/web/kiosk.html", "/v1/clips/..%2Fstore.toml"] {
        assert_eq!(daemon.get(path).await.0, 404, "{path}");
    }
}

#[tokio::test]
async fn lines_are_searched_and_paged() {
    let items = (0..60).map(|n| format!("items.tile{n} = {{ name = 'tile {n}', price = '1' }}\n"));
    let store = format!("fields.price.type = 'money'\n{}", items.collect::<String>());
    let daemon = Setup { store, ..Setup::default() }.start().await;
    for (skip, count, more) in [(0, 50, true), (50, 10, false)] {
        let (_, page) = daemon.get(&format!("/v1/lines?find=Tile+price&skip={skip}")).await;
        let page: Json = serde_json::from_str(&page).unwrap();
        assert_eq!((page["lines"].as_array().unwrap().len(), &page["more"]), (count, &json!(more)));
    }
}
