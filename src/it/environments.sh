#!/usr/bin/env bash
# Installs the frameworks that the examples and the integration tests run with:
#
#   DIR/pytorch, DIR/tensorflow, DIR/xgboost   Python environments
#   DIR/trainers                               with --trainers: Hugging Face's Transformers and Lightning
#   DIR/xgboost-2                              the oldest XGBoost that must score a saved booster
#   DIR/xgboost.tar.gz                         DIR/xgboost, packed for --archives
#   DIR/airflow                                Airflow, and mypy to check its users with
#   DIR/lint                                   ruff, mypy and biome
#   DIR/mxnet                                  libmxnet.so and its companions, for --native-libs
#   DIR/hadoop-VERSION                         the jars of Hadoop 3.1.1, 3.2.1, 3.3.6 and 3.5.0
#   DIR/java-8, DIR/java-25                    environments with a JDK in lib/jvm, or for Java 8 at the top
#   DIR/old-jars                               a Guava, a Netty and a protobuf that suit no Hadoop 3
#   DIR/seaweedfs                              an S3 server, in bin/weed
#   DIR/hadoop-aws                             the jars of the s3a file system
#   DIR/peers                                  with --peers: Vowpal Wabbit, Spark, scikit-learn and XGBoost, for bench/ and ScoringIT
#   DIR/weft-0.1.0                             with --releases: that release's archive, unpacked, and built from this repository's history
#
# Running it again installs only what is missing, unfinished or of another version.
set -euo pipefail

readonly PYTHON=python=3.12.15
readonly NUMPY=numpy=2.5.4
readonly PYTORCH=("$PYTHON" pytorch-cpu=2.13.0 "$NUMPY")
# No TensorBoard on conda-forge installs beside this PyTorch. Both frameworks write its files with tensorboardX too.
readonly TRAINERS=("${PYTORCH[@]}" transformers=5.17.0 accelerate=1.13.0 lightning=2.6.6 tensorboardx=2.6.2.2)
readonly TENSORFLOW=("$PYTHON" tensorflow-cpu=2.19.1 "$NUMPY")
readonly XGBOOST=("$PYTHON" 'py-xgboost=3.4.2=cpu*' "$NUMPY" scipy=1.18.1 conda-pack=0.9.2)
readonly XGBOOST_2=("$PYTHON" 'py-xgboost=2.1.4=cpu*' "$NUMPY")
# A NodeManager without Hadoop's native library runs chmod once for each file that it unpacks.
readonly LEFT_OUT=('share/*' 'include/*' '*/tests/*' '*/site-packages/'{pip,setuptools,sklearn,scikit_learn}'*')
readonly LINT=("$PYTHON" ruff=0.16.9 mypy=1.20.0 "$NUMPY" biome=2.4.10)
# This Airflow does not import under SQLAlchemy 2.1, which its package allows.
readonly AIRFLOW=("$PYTHON" apache-airflow=3.1.8 sqlalchemy=2.0.54 pip setuptools mypy=1.20.0)
# Vowpal Wabbit's package imports pkg_resources, which later setuptools lack.
readonly PEERS=("$PYTHON" vowpalwabbit=9.10.0 setuptools=80.10.2 pyspark=4.1.2 "$NUMPY"
  scikit-learn=1.9.1 pandas=3.0.6 pyarrow=25.0.0 mmh3=5.2.1 safetensors=0.8.0 'py-xgboost=3.4.2=cpu*')
# No Python package of MXNet is on conda-forge. This jar has the library with its kvstore.
readonly MXNET=ai.djl.mxnet:mxnet-native-mkl:1.9.1:jar:linux-x86_64
readonly OLD_JARS=(com.google.guava:guava:11.0.2 io.netty:netty-all:4.0.23.Final com.google.protobuf:protobuf-java:2.5.0)
# hadoop-aws and the dependencies that its POM names. It is built against the relocated classes of the SDK's bundle.
readonly HADOOP_AWS=(org.apache.hadoop:hadoop-aws:3.4.3 software.amazon.awssdk:bundle:2.35.4
  software.amazon.s3.analyticsaccelerator:analyticsaccelerator-s3:1.3.1 org.wildfly.openssl:wildfly-openssl:2.2.5.Final)
readonly FIRST_RELEASE_COMMIT=2648fce00ef20b6b3da0f4f561b9daa5555c0a20
readonly COPY=org.apache.maven.plugins:maven-dependency-plugin:3.8.1

fail() {
  echo "environments.sh: $1" >&2
  exit "${2:-1}"
}

need() {
  command -v "$1" >/dev/null || fail "$1 is not on the PATH. $2"
}

conda_environment() {
  local target=$1
  shift
  need micromamba "It installs the frameworks from conda-forge: see https://mamba.readthedocs.io"
  micromamba create -y -q -p "$target" --override-channels -c conda-forge "$@"
}

packed_xgboost() {
  "$dir/xgboost/bin/conda-pack" --quiet --prefix "$dir/xgboost" --output "$1" --compress-level 1 \
    "${LEFT_OUT[@]/#/--exclude=}"
}

jars() {
  local target=$1 artifact
  shift
  need mvn "Maven fetches jars."
  mkdir "$target"
  for artifact; do
    # Away from any pom.xml, or Maven would run the goal once for each module.
    (cd "$target" && mvn -B -q "$COPY:copy" -Dartifact="$artifact" -DoutputDirectory=.)
  done
}

native_libraries() {
  need unzip "It unpacks MXNet."
  jars "$@"
  unzip -q -j "$1"/*.jar 'native/lib/*' -d "$1"
  rm "$1"/*.jar
}

hadoop() {
  need mvn "Maven fetches Hadoop."
  mvn -B -q -f "$(dirname "$0")/hadoop/pom.xml" "$COPY:copy-dependencies" -Dhadoop.version="$2" -DoutputDirectory="$1"
}

earlier_release() {
  local target=$1 commit=$2 repository source=$1/source
  repository=$(dirname "$0")/../..
  need git "It takes an earlier release out of the history."
  need mvn "Maven builds an earlier release."
  git -C "$repository" cat-file -e "$commit^{commit}" 2>/dev/null ||
    fail "${target##*/} is built from commit $commit, which this checkout's history lacks. Use a full clone, or run git fetch --unshallow."
  mkdir -p "$source"
  git -C "$repository" archive "$commit" | tar -x -C "$source"
  (cd "$source" && mvn -B -q -Dmaven.test.skip -pl dist -am package)
  tar -x --strip-components=1 -f "$source"/dist/target/weft-*.tar.gz -C "$target"
  rm -rf "$source"
}

# A conda environment cannot be built aside and renamed, so a stamp written last marks it whole.
provide() {
  local name=$1 maker=$2
  shift 2
  local target=$dir/$name stamp=$dir/.$name.done
  if [[ -e $target && -f $stamp && $(<"$stamp") == "$*" ]]; then
    return
  fi
  echo "Installing $target"
  rm -rf "$stamp" "$target"
  "$maker" "$target" "$@"
  echo "$*" >"$stamp"
}

readonly USAGE="usage: environments.sh DIR [--trainers] [--peers] [--releases]"
[[ -n ${1-} && $1 != -* ]] || fail "$USAGE" 2
for extra in "${@:2}"; do
  [[ $extra == --trainers || $extra == --peers || $extra == --releases ]] || fail "$USAGE" 2
done
mkdir -p "$1"
dir=$(realpath "$1")

# Two builds may share DIR, and one must not delete what the other is installing.
exec 9>"$dir/.lock"
flock 9

provide pytorch conda_environment "${PYTORCH[@]}"
provide tensorflow conda_environment "${TENSORFLOW[@]}"
provide xgboost conda_environment "${XGBOOST[@]}"
provide xgboost-2 conda_environment "${XGBOOST_2[@]}"
provide xgboost.tar.gz packed_xgboost "${XGBOOST[@]}" "${LEFT_OUT[@]}"
provide airflow conda_environment "${AIRFLOW[@]}"
provide lint conda_environment "${LINT[@]}"
provide mxnet native_libraries "$MXNET"
provide old-jars jars "${OLD_JARS[@]}"
for version in 3.1.1 3.2.1 3.3.6 3.5.0; do
  provide "hadoop-$version" hadoop "$version"
done
provide java-8 conda_environment openjdk=8.0.472
provide java-25 conda_environment openjdk=25.0.2
provide seaweedfs conda_environment seaweedfs=4.18
provide hadoop-aws jars "${HADOOP_AWS[@]}"
for extra in "${@:2}"; do
  case $extra in
    --trainers) provide trainers conda_environment "${TRAINERS[@]}" ;;
    --peers) provide peers conda_environment "${PEERS[@]}" ;;
    --releases) provide weft-0.1.0 earlier_release "$FIRST_RELEASE_COMMIT" archive ;;
  esac
done
