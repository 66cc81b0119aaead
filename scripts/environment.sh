# Creates conda-forge environments and builds in them. Sourced by ./run, ./check and bench/run.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
environments=${STEELYARD_ENVIRONMENTS:-$root/.env}

# Prints the path of a conda client, and downloads micromamba where there is none.
conda_client() {
  local client platform
  for client in micromamba mamba conda "$environments/micromamba"; do
    command -v "$client" && return
  done
  case $(uname -sm) in
    "Linux x86_64") platform=linux-64 ;;
    "Linux aarch64") platform=linux-aarch64 ;;
    "Darwin x86_64") platform=osx-64 ;;
    "Darwin arm64") platform=osx-arm64 ;;
    *) echo "There is no micromamba for $(uname -sm): install conda first." >&2 && return 1 ;;
  esac
  client=$environments/micromamba
  curl -fsSL -o "$client.part" "https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-$platform" &&
    chmod +x "$client.part" && mv "$client.part" "$client" && echo "$client"
}

# use_environment FILE: puts the environment that FILE describes on the PATH, and its folder in $environment.
# The folder is named for the file's content, so that an edit gives a fresh one.
use_environment() {
  environment=$environments/$(cksum <"$1" | cut -d' ' -f1)
  if [ ! -e "$environment/.complete" ]; then
    echo "Creating the environment of ${1#"$root"/}; this happens once." >&2
    mkdir -p "$environments"
    rm -rf "$environment"
    local client
    client=$(conda_client)
    "$client" env create --quiet --yes --prefix "$environment" --file "$1" >&2 </dev/null
    touch "$environment/.complete"
  fi
  PATH=$environment/bin:$PATH
}

# home_of FILE: prints the folder of the environment that a file of the checkout describes, and leaves the PATH alone.
home_of() (use_environment "$root/$1" && echo "$environment")

# install_warehouse ENGINE: prints the engine's folder, if it needs one.
install_warehouse() (
  set -e
  local file=$root/tests/warehouses/environments/$1.yml
  [ -e "$file" ] || return 0
  # Root runs PostgreSQL as nobody, who may not be able to enter the checkout.
  if [ "$1" = postgres ] && [ "$(id -u)" = 0 ]; then
    environments=/var/cache/steelyard
    umask 022
  fi
  use_environment "$file"
  echo "$environment"
)

# is_configured FOLDER -DNAME=VALUE...
is_configured() {
  local folder=$1 option
  shift
  [ -e "$folder/build.ninja" ] || return
  for option; do
    grep -qxF -- "$option" <(sed 's/^/-D/; s/:[A-Z]*=/=/' "$folder/CMakeCache.txt") || return
  done
}

# build FOLDER TARGET [CMAKE_OPTION...]: writes to standard error alone, and only when there is work.
build() {
  local folder=$root/$1 target=$2
  shift 2
  use_environment "$root/environment.yml"
  export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1 CCACHE_DIR=$environments/ccache
  set -- -DCMAKE_PREFIX_PATH="$environment" "$@"
  if ! is_configured "$folder" "$@"; then
    cmake --fresh --log-level=WARNING -G Ninja -S "$root" -B "$folder" \
      -DCMAKE_CXX_COMPILER="$environment/bin/g++" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache "$@" >&2
  fi
  local quiet=(--quiet)
  [ -t 2 ] && quiet=()
  ninja -C "$folder" -j "${STEELYARD_JOBS:-$(getconf _NPROCESSORS_ONLN)}" "${quiet[@]}" "$target" >&2 </dev/null
}

# build_with_python TARGET [INTERPRETER]: builds in build/, with the Python module among the targets. The environment in
# use gives nanobind, and the interpreter unless one is named.
build_with_python() {
  build build "$1" -DSTEELYARD_PYTHON="${2:-$(command -v python)}" -Dnanobind_DIR="$(python -m nanobind --cmake_dir)"
}
