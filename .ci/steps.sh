# shellcheck shell=bash
# The steps that .ci/run and .ci/full share. They run in the repository's root.

readonly TEST_SOURCES=src/it/src/test/java/io/weft/it
readonly REPORTS=src/it/target/failsafe-reports
readonly TEST_PROFILES=native,lengthy,frameworks,browser,versions,stores,hosts
export WEFT_ENVIRONMENTS=${WEFT_ENVIRONMENTS:-$HOME/.cache/weft-environments}

fail() {
  echo "$0: $1" >&2
  exit "${2:-1}"
}

# On Debian, as root. The Python frameworks come from conda-forge, through micromamba.
install_missing() {
  local program packages missing=()
  while read -r program packages; do
    PATH=$PATH:/usr/sbin:/sbin command -v "$program" >/dev/null || read -ra missing <<<"${missing[*]} $packages"
  done <<'END'
javac openjdk-17-jdk-headless
mvn maven
g++ g++
clang++-16 clang-16
objcopy binutils
chromium chromium fonts-liberation
chromedriver chromium-driver
ip iproute2
nft nftables
vde_switch vde-switch
wirefilter vde-wirefilter
unzip unzip
shellcheck shellcheck
END
  if ((${#missing[@]})); then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
  fi
  src/it/environments.sh "$WEFT_ENVIRONMENTS"
}

# Everything but Java, which Maven's profile "lint" checks.
lint_scripts() {
  local folder lint=$WEFT_ENVIRONMENTS/lint/bin module=container/src/main/resources/io/weft/container/program
  git ls-files -z bin src/it/{isolated,hosts} .ci/{run,full} bench/run '*.sh' ':!src/fixtures/*/*' src/cuda/build-ptx \
    src/fixtures/make src/it/src/test/stand-in/{nvidia-smi,container-executor} | xargs -0 shellcheck
  src/cuda/build-ptx --check
  "$lint/ruff" format --check
  "$lint/ruff" check
  # One example at a time, because each has a train.py.
  for folder in "$module" examples/{pytorch,huggingface,lightning,tensorflow,mxnet,xgboost,python} bench/peers; do
    MYPYPATH=$module "$lint/mypy" --cache-dir target/mypy "$folder"
  done
  "$WEFT_ENVIRONMENTS/airflow/bin/mypy" --cache-dir target/mypy integrations/airflow/weft_airflow examples/airflow
  "$lint/biome" ci
}

# verify TESTS [OPTION...] runs `mvn verify` with those cluster tests. TESTS has one on each line, as CLASS or
# CLASS#METHOD. CLASS is a path below TEST_SOURCES without ".java", and both may hold a "*".
verify() {
  local tests=$1 test includes=$PWD/target/cluster-tests
  shift
  mkdir -p target
  rm -rf "$REPORTS"
  while read -r test; do
    compgen -G "$TEST_SOURCES/${test%%#*}.java" >/dev/null || fail "$TEST_SOURCES has no ${test%%#*}.java." 2
    echo "io/weft/it/$test"
  done <<<"$tests" >"$includes"
  if calls 'Build\.trainers' <<<"$tests"; then
    src/it/environments.sh "$WEFT_ENVIRONMENTS" --trainers
  fi
  if calls 'Build\.peers' <<<"$tests"; then
    src/it/environments.sh "$WEFT_ENVIRONMENTS" --peers
  fi
  if calls 'Build\.releaseJar' <<<"$tests"; then
    src/it/environments.sh "$WEFT_ENVIRONMENTS" --releases
  fi
  mvn -B verify "-P$TEST_PROFILES" "-Dfailsafe.includesFile=$includes" "$@"
  require_reports <"$includes"
}

# Whether one of the tests on standard input has this pattern, and so needs what takes minutes to install.
calls() {
  local test class
  while read -r test; do
    while read -r class; do
      ! grep -q "$1" "$class" || return 0
    done < <(compgen -G "$TEST_SOURCES/${test%%#*}.java")
  done
  return 1
}

# Failsafe passes over a name that matches nothing, so a renamed test would drop out unnoticed.
require_reports() {
  local test reported
  reported=$(find "$REPORTS" -name 'TEST-*.xml' -exec sed -nE \
    's/^ *<testcase name="([^"]*)" classname="([^"]*)".*/\2#\1/p' {} +)
  while read -r test; do
    [[ $test == *'#'* ]] || test+='#*'
    test=${test//\//.}
    grep -qx -- "${test//\*/.*}" <<<"$reported" || fail "No test that matches $test has run. Was it renamed?"
  done
}
