//! A client's own model, guarded through `draft`.

use serde_json::json;

use crate::support::{Client, Daemon};

async fn asked(daemon: &Daemon, words: &str) -> Client {
    let mut client = daemon.client().await;
    client
        .send(json!({ "type": "transcript", "text": words, "final": true, "route": false }))
        .await;
    client
}

#[tokio::test]
async fn a_wrong_price_is_cancelled_and_the_stores_clip_plays() {
    let daemon = Daemon::start().await;
    let mut client = daemon.listener().await;
    let answer = client.ask("how much is a large popcorn").await;
    client.draft("The large popcorn is eight ", false).await;
    client.draft("ninety-nine.", false).await;
    let cancelled = client.response().await;
    cancelled.assert_cancelled("mismatch");
    assert!(cancelled.pcm.is_empty());
    let correction = client.response().await;
    correction.assert_done("guard", &["popcorn.large.price"]);
    assert!(correction.pcm == answer.pcm);
    assert!(!client.was_sent("eight") && !client.was_sent("ninety"));
}

#[tokio::test]
async fn clean_words_are_voiced_and_true_ones_are_replaced() {
    let daemon = Daemon::start().await;
    let mut client = asked(&daemon, "how much is the sundae").await;
    client.draft("Good question. It's five ", false).await;
    client.draft("fifty. Is there anything else I can help with?", true).await;
    let response = client.response().await;
    response.assert_done("draft", &["sundae.price"]);
    assert_eq!(
        response.texts(),
        ["Good question.", "The sundae is $5.50.", "Is there anything else I can help with?"]
    );
}

#[tokio::test]
async fn a_correction_answers_the_question_and_the_drafts_tail_is_dropped() {
    let daemon = Daemon::start().await;
    let mut client = asked(&daemon, "how much is the sundae").await;
    client.draft("The lemonade is $9. It", false).await;
    client.draft(" is lovely. Goodbye!", true).await;
    client.response().await.assert_cancelled("mismatch");
    client.response().await.assert_done("rule", &["sundae.price"]);
    client.ask("where can I park").await.assert_done("rule", &["parking"]);
    assert!(!client.was_sent("goodbye"));
}

#[tokio::test]
async fn a_true_price_of_something_else_does_not_answer_for_an_unknown_product() {
    let daemon = Daemon::start().await;
    for reply in ["The lemonade is $3.10.", "The lemonade is $8.00."] {
        let mut client = asked(&daemon, "how much is the lavender lemonade").await;
        client.draft(reply, true).await;
        assert_eq!(client.until("response.done").await["ids"], json!(["fallback"]));
    }
}

#[tokio::test]
async fn when_nothing_is_left_the_words_are_routed_without_the_model() {
    let daemon = Daemon::start().await;
    let mut client = asked(&daemon, "where can I park").await;
    client.draft("Bienvenue chez nous.", true).await;
    assert_eq!(client.until("response.done").await["ids"], json!(["parking"]));
    assert!(!client.was_sent("bienvenue"));
}

#[tokio::test]
async fn small_talk_that_is_partly_withheld_is_not_answered_twice() {
    let daemon = Daemon::start().await;
    for (words, reply) in [("hello", "Hello!"), ("thanks", "You're welcome!"), ("bye", "Goodbye!")]
    {
        let mut client = asked(&daemon, words).await;
        client.draft(&format!("{reply} Bienvenue chez nous."), true).await;
        assert_eq!(client.response().await.texts(), [reply]);
    }
}

#[tokio::test]
async fn a_safety_line_takes_the_turn_from_the_clients_model() {
    let daemon = Daemon::start().await;
    let mut client = asked(&daemon, "we need an ambulance").await;
    client.draft("Have a nice day!", true).await;
    client.response().await.assert_done("rule", &["emergency"]);
    client.ask("where can I park").await.assert_done("rule", &["parking"]);
}

#[tokio::test]
async fn a_draft_that_never_ends_is_given_up_on() {
    let daemon = Daemon::with_config("model.kind = 'keywords'\ndialog.draft_ms = 300").await;
    let mut client = asked(&daemon, "how much is the sundae").await;
    client.draft("Well, the", false).await;
    client.response().await.assert_cancelled("timeout");
    client.response().await.assert_done("rule", &["sundae.price"]);
}

#[tokio::test]
async fn a_piece_for_an_earlier_turn_is_dropped() {
    let daemon = Daemon::start().await;
    let mut client = daemon.client().await;
    client.ask("where can I park").await;
    client.ask("how much is the sundae").await;
    client.send(json!({ "type": "draft", "text": "Goodbye!", "final": true, "turn": 1 })).await;
    client.send(json!({ "type": "draft", "text": "Thank you!", "final": true, "turn": 2 })).await;
    assert_eq!(client.response().await.texts(), ["Thank you!"]);
}
