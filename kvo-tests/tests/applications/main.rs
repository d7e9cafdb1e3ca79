//! What an application builds on: a UI thread, streams and bindings.

mod bindings;
mod edits;
mod models;
mod rings;
mod streams;
mod two_way;
mod ui_thread;
