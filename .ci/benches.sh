# The benchmarks only have to build cleanly: their times mean little on a shared machine.
source .ci/common.sh
need_packages libglib2.0-dev pkg-config

lint benches/Cargo.toml
