//! The service's tasks. Each is given a stream of the one key that it needs, and ends with the configuration.

use crate::config::{Config, ConfigRef};
use futures_lite::{Stream, StreamExt};
use kvo_core::prelude::*;
use std::ops::RangeInclusive;
use std::time::Duration;
use tokio::time::timeout;

pub fn spawn(config: &ConfigRef) {
    tokio::spawn(greeter(config.values(key_path!(Config.greeting))));
    tokio::spawn(heartbeat(config.values(key_path!(Config.heartbeat_seconds))));
    tokio::spawn(pool(config.values(key_path!(Config.workers))));
}

async fn greeter(greetings: impl Stream<Item = String>) {
    greetings.for_each(|greeting| println!("greeter: {greeting}")).await;
}

async fn heartbeat(mut periods: impl Stream<Item = u64> + Unpin) {
    let mut period = Duration::MAX;
    loop {
        match timeout(period, periods.next()).await {
            Ok(Some(seconds)) => {
                println!("heartbeat: every {seconds} s");
                period = Duration::from_secs(seconds);
            }
            Ok(None) => return,
            Err(_) => println!("heartbeat: alive"),
        }
    }
}

async fn pool(sizes: impl Stream<Item = RangeInclusive<u32>>) {
    sizes.for_each(|size| println!("pool: {} to {} workers", size.start(), size.end())).await;
}
