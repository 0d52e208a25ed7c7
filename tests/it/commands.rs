//! The binary, as a user runs it.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value as Json, json};
use tempfile::TempDir;
use verbatim::audio::Sound;

use crate::support::provider::{Provider, Reply};
use crate::support::{Client, STORE, verbatim};

#[track_caller]
fn succeed(folder: &Path, arguments: &[&str]) -> String {
    let output = verbatim(folder).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn fail(folder: &Path, arguments: &[&str]) -> String {
    let output = verbatim(folder).args(arguments).output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

fn project(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (path, text) in files.iter().map(|(path, text)| (folder.path().join(path), text)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

#[test]
fn init_writes_a_store_that_answers_aloud_and_never_overwrites_one() {
    let folder = project(&[]);
    assert!(fail(folder.path(), &["check"]).contains("verbatim init"));
    succeed(folder.path(), &["init", "."]);
    let answer = succeed(
        folder.path(),
        &["ask", "how much is the annual pass", "--json", "--out", "answer.wav"],
    );
    let expected = json!({ "heard": "how much is the annual pass", "outcome": "answer", "via": "rule",
        "ids": ["annual_pass.price"], "text": "The annual pass is $62.00." });
    assert_eq!(serde_json::from_str::<Json>(&answer).unwrap(), expected);
    assert!(Sound::read(&folder.path().join("answer.wav")).unwrap().samples.len() > 22_050);
    assert!(fail(folder.path(), &["init", "."]).contains("already holds a store"));
}

#[test]
fn init_from_a_table_says_what_it_mapped_and_keeps_private_columns_out() {
    let table = "Spring list\n\nProduct;Size;Unit Cost;Retail Price;Organic\nPotting Mix;10 litre;2,10;6,50;yes\n;40 litre;5,00;14,00;yes\n";
    let folder = project(&[("list.csv", table)]);
    let report = succeed(folder.path(), &["init", "--from", "list.csv", "--currency", "eur"]);
    assert!(
        report.contains("mapped `Retail Price` to price")
            && report.contains("skipped `Unit Cost`: it looks private"),
        "{report}"
    );
    assert_eq!(
        succeed(folder.path(), &["ask", "how much is the 40 litre potting mix"]),
        "The 40 litre Potting Mix is €14.00.\n"
    );
}

#[test]
fn check_reports_every_error_with_its_file_and_line() {
    let store =
        STORE.replace("\"5.50\"", "\"five-ish\"").replace("price = \"3.10\"", "prise = \"3.10\"");
    let line = |text| store.lines().position(|line| line.contains(text)).unwrap() + 1;
    let errors = fail(project(&[("store/cinema.toml", &store)]).path(), &["check"]);
    assert!(
        errors.contains(&format!("cinema.toml:{}: items.sundae.price", line("five-ish"))),
        "{errors}"
    );
    assert!(
        errors.contains(&format!("cinema.toml:{}: items.lemonade.prise", line("prise")))
            && errors.contains("did you mean `price`")
    );
}

#[test]
fn an_unknown_setting_is_an_error_that_does_not_repeat_its_value() {
    let folder = project(&[
        ("store/cinema.toml", STORE),
        ("config/verbatim.toml", "[model]\nkey = 'sk-pasted'\n"),
    ]);
    let error = fail(folder.path(), &["check"]);
    assert!(error.contains(":2: unknown field `key`") && !error.contains("sk-pasted"), "{error}");
}

#[test]
fn eval_takes_each_case_in_a_new_conversation() {
    let cases = "{\"say\": \"how much is the sundae\", \"note\": 1}\n\n{\"say\": \"how much is it\", \"expect\": [\"sundae.price\"]}\n";
    let folder = project(&[("store/cinema.toml", STORE), ("cases.jsonl", cases)]);
    let printed = succeed(folder.path(), &["eval", "cases.jsonl", "--json"]);
    let answered: Vec<_> = printed
        .lines()
        .map(|line| serde_json::from_str::<Json>(line).unwrap()["outcome"] == "answer")
        .collect();
    assert_eq!(answered, [true, false]);
    assert!(!folder.path().join("clips").exists());
}

#[tokio::test(flavor = "multi_thread")]
async fn no_log_record_metric_or_event_holds_a_key_a_token_or_the_users_words() {
    let provider = Provider::start([Reply {
        status: Some((401, "Incorrect key: hush-key")),
        ..Reply::default()
    }])
    .await;
    let config = format!("bake = false\n{}key_env = 'MODEL_KEY'", provider.config("openai"));
    let folder = project(&[("store/cinema.toml", STORE), ("config/verbatim.toml", &config)]);
    let environment = [
        ("VERBATIM_LOG", "verbatim=trace"),
        ("MODEL_KEY", "hush-key"),
        ("VERBATIM_TOKEN", "hush-token"),
    ];
    let mut daemon = verbatim(folder.path())
        .args(["serve", "--listen", "127.0.0.1:0"])
        .envs(environment)
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut log = BufReader::new(daemon.stderr.take().unwrap());
    let url = log
        .by_ref()
        .lines()
        .find_map(|line| Some(line.ok()?.split_once("listening on ")?.1.to_owned()))
        .unwrap();
    let mut client = Client::connect(format!("{url}?audio=off&token=hush-token")).await.unwrap();
    client.ask("my xylophone keeps pestering me, so how much is the sundae").await;
    client.draft("The xylophone sundae is $9.", true).await;
    client.until("response.done").await;
    assert_eq!(provider.headers()["authorization"], "Bearer hush-key");
    assert!(!client.was_sent("hush"));
    drop(client);

    let metrics = url.replace("ws:", "http:").replace("v1/talk", "metrics?token=hush-token");
    let metrics = verbatim::http::client()
        .no_proxy()
        .build()
        .unwrap()
        .get(metrics)
        .send()
        .await
        .unwrap()
        .text()
        .await
        .unwrap();
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill {}", daemon.id())])
            .status()
            .unwrap()
            .success()
    );
    let logged = std::io::read_to_string(log).unwrap();
    assert!(daemon.wait().unwrap().success(), "SIGTERM ends it cleanly");
    let records = fs::read_to_string(
        folder.path().join("records").read_dir().unwrap().next().unwrap().unwrap().path(),
    )
    .unwrap();
    for (kept, sign) in
        [(logged, "the guard cancelled"), (metrics, "verbatim_turns"), (records, "provider_error")]
    {
        assert!(
            kept.contains(sign) && !kept.contains("xylophone") && !kept.contains("hush"),
            "{kept}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_well_formed_wrong_decision_shows_as_a_wrong_judgment() {
    let provider = Provider::start([Reply::typed(json!({ "parking": 1.0 }), "parking")]).await;
    let case = json!({ "say": "my car is rather filthy, can somebody wash it in the parking lot", "expect": ["fallback"] }).to_string();
    let config = provider.config("typesafe") + "timeout_ms = 60000";
    let folder = project(&[
        ("store/cinema.toml", STORE),
        ("config/verbatim.toml", &config),
        ("cases.jsonl", &case),
    ]);
    assert!(succeed(folder.path(), &["eval", "cases.jsonl", "--record"]).contains("1 wrong"));
    let report: Json =
        serde_json::from_str(&succeed(folder.path(), &["report", "--json"])).unwrap();
    assert_eq!((provider.served(), &report["failures"]["wrong_judgment"]), (1, &json!(1)));
}

#[test]
fn contract_prints_the_terms_from_the_live_definitions() {
    let folder = project(&[
        ("store/cinema.toml", STORE),
        ("config/verbatim.toml", "model = { level = 1, min_confidence = 0.7 }"),
    ]);
    let terms: Json = serde_json::from_str(&succeed(folder.path(), &["contract"])).unwrap();
    assert_eq!(
        (&terms["tools"][0]["name"], &terms["cascade"]["thresholds"]["min_confidence"]),
        (&json!("route_intent"), &json!(0.7))
    );
    assert_eq!(terms["intents"]["emergency"]["safety"], true);
    assert!(terms["prompt"]["text"].as_str().unwrap().contains("means the popcorn"));
}

const CASES: &str = r#"{"say": "how much is the sundae", "expect": ["sundae.price"]}
{"say": "sundae price", "expect": ["fallback"]}
{"say": "how much is a yacht", "expect": ["sundae.price"]}
{"say": "how much is a yacht", "expect": ["fallback"]}"#;

#[test]
fn eval_shows_misses_and_confusions_and_holds_a_threshold() {
    let folder = project(&[("store/cinema.toml", STORE), ("cases.jsonl", CASES)]);
    let printed = succeed(folder.path(), &["eval", "cases.jsonl", "--min-right", "50", "--record"]);
    let expected = "line 2: \"sundae price\" gave sundae.price; expected fallback\n\
        line 3: \"how much is a yacht\" gave fallback; expected sundae.price\n\
        confused: 1 x sundae.price for fallback\n\
        2 of 4 right, 1 wrong, 1 declined\n";
    assert_eq!(printed, expected);
    let report: Json =
        serde_json::from_str(&succeed(folder.path(), &["report", "--json"])).unwrap();
    assert_eq!(report["failures"]["wrong_judgment"], 1);
    assert!(
        fail(folder.path(), &["eval", "cases.jsonl", "--min-right", "51"]).contains("under 51%")
    );
    assert!(fail(folder.path(), &["eval", "cases.jsonl", "--max-wrong", "0"]).contains("over 0%"));
}

#[test]
fn eval_lists_the_cases_on_which_two_stores_differ() {
    let other = STORE.replace("sundae", "yacht");
    let files =
        [("store/cinema.toml", STORE), ("next/cinema.toml", &other), ("cases.jsonl", CASES)];
    let arguments = ["eval", "cases.jsonl", "--against-store", "next", "--trials", "2"];
    let printed = succeed(project(&files).path(), &arguments);
    assert!(
        printed
            .contains("line 4: \"how much is a yacht\" gave fallback; the other gave yacht.price"),
        "{printed}"
    );
    assert!(
        printed.ends_with(
            "4 of 8 right, 2 wrong, 2 declined\nthe other: 2 of 8 right, 4 wrong, 2 declined\n"
        ),
        "{printed}"
    );
}

#[test]
fn check_warns_of_likeness_and_fails_on_a_broken_contract() {
    let alike = "items = { a.name = 'flour mill', b.name = 'flower mill' }";
    assert!(
        succeed(project(&[("store/a.toml", alike)]).path(), &["check"])
            .starts_with("warning: \"flour mill\"")
    );
    let stale =
        [("store/a.toml", STORE), ("clips/old.wav", ""), ("clips/old.txt", "The sundae is $5.00.")];
    assert!(succeed(project(&stale).path(), &["check"]).contains("warning: clips-match: "));
    let same = "lines = { guide.say = 'No.', fallback.say = 'No.' }";
    assert!(fail(project(&[("store/a.toml", same)]).path(), &["check"]).contains("guide-apart"));
}

#[test]
fn a_file_of_cases_is_refused_with_the_line_and_the_cause() {
    for (cases, cause) in [
        ("\n", "cases.jsonl has no cases"),
        ("{\"say\": \"hi\"}\n\n{\"text\": \"hi\"}", "cases.jsonl:3: a case has `say` or `audio`"),
        ("{\"say\": \"hi\"}\n{\"say\": \"hi\",}", "cases.jsonl:2: a case is one JSON object"),
    ] {
        let folder = project(&[("store/cinema.toml", STORE), ("cases.jsonl", cases)]);
        let error = fail(folder.path(), &["eval", "cases.jsonl"]);
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_broken_configuration_does_not_hide_its_own_schema() {
    let folder = project(&[("config/verbatim.toml", "colour = 1")]);
    assert!(fail(folder.path(), &["contract"]).contains("verbatim.toml:1: "));
    assert!(succeed(folder.path(), &["schema", "config"]).contains("\"server\""));
}

#[test]
fn a_file_in_another_form_is_refused_by_name() {
    let folder = project(&[
        ("store/cinema.toml", STORE),
        ("array.json", "[{\"say\": \"hello\"}]"),
        ("prices.csv", "Price,Cost\n"),
    ]);
    assert!(fail(folder.path(), &["eval", "array.json"]).contains("is a JSON array"));
    assert!(fail(folder.path(), &["report", "array.json"]).contains("no line is a record"));
    assert!(fail(folder.path(), &["init", "new", "--from", "prices.csv"]).contains("items' names"));
}
