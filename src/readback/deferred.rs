//! Checks that run behind the program in a browser, where nothing may wait for the GPU.

use std::cell::Cell;

use argand_backends::Error;
use futures_channel::oneshot::{Receiver, channel};

thread_local! {
    /// Gives the first failure among the checks since the last read, once all are done.
    static OUTCOME: Cell<Option<Receiver<Result<(), Error>>>> = const { Cell::new(None) };
}

/// Runs `check` in the browser's event loop, which frees its tensors even if nothing is ever read.
pub(super) fn spawn(check: impl Future<Output = Result<(), Error>> + 'static) {
    let (earlier, (sender, receiver)) = (take(), channel());
    OUTCOME.set(Some(receiver));
    wasm_bindgen_futures::spawn_local(async move {
        let outcome = check.await;
        // The next read may be one of Burn's, which knows nothing of this check.
        if let Err(error) = &outcome {
            web_sys::console::error_1(&format!("burn-argand: {error}").into());
        }
        // Sending fails only if the read was dropped.
        let _ = sender.send(earlier.await.and(outcome));
    });
}

/// The first failure among the checks so far, which no later call gives again.
pub(super) fn take() -> impl Future<Output = Result<(), Error>> + Send {
    let outcome = OUTCOME.take();
    async {
        match outcome {
            Some(outcome) => outcome.await.expect("a spawned task runs to its end"),
            None => Ok(()),
        }
    }
}
