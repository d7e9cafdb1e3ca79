# kvo-core with no feature and with each one alone, and its documentation with feature badges.
source .ci/common.sh

for feature in "" stream serde json; do
    cargo clippy --locked --package kvo-core --features "$feature" -- -D warnings
    cargo doc --locked --package kvo-core --features "$feature" --no-deps
done

# The badges need an unstable rustdoc feature, which the published documentation is built with.
RUSTC_BOOTSTRAP=kvo_core cargo rustdoc --locked --package kvo-core --all-features -- --cfg docsrs
grep -q 'Available on <strong>crate feature <code>stream' target/doc/kvo_core/trait.Streams.html
