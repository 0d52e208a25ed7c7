//! Uses the store and the guard as a library, with no daemon, model file or async runtime.
//!
//! ```sh
//! cargo run --example embed -- store "how much is a child ticket" "Happy to help! It's four dollars."
//! ```

use std::path::Path;
use std::sync::Arc;

use verbatim::guard::{Guard, Stream};
use verbatim::store::Store;

fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [folder, question, reply] = &arguments[..] else {
        anyhow::bail!("give a store's folder, a question and a model's reply");
    };
    let store = Arc::new(Store::load(Path::new(folder))?);
    let guard = Guard::new(store.clone());

    // Push a model's tokens as they come. Each finished sentence yields a judgement.
    let mut stream = Stream::new(&guard, question, &[]);
    let mut judgements = stream.push(reply);
    judgements.extend(stream.finish());

    for judgement in judgements {
        let verdict = judgement.verdict;
        if let Some(sentence) = judgement.cleared {
            println!("{verdict}: {}", sentence.text());
        }
        for line in judgement.facts.iter().filter_map(|id| store.line(id.as_str())) {
            println!("{verdict}: {}", line.shown());
        }
        if verdict.cancels() {
            break;
        }
    }
    Ok(())
}
