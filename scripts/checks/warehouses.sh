# The tests of tests/warehouses/, on real engines that are installed, started on loopback and stopped again.
#
#   ./check warehouses [ENGINE...] [PYTEST_OPTION...]   with no engine named, all of them
#   ./check warehouses --serve ENGINE...                keeps them running, for work by hand
#   ./check warehouses --bench postgres mysql           times Steelyard beside their own clients
mode=test
[[ ${1:-} =~ ^--(serve|bench)$ ]] && mode=${1#--} && shift
engines=()
while [ $# -gt 0 ] && [[ $1 =~ ^[a-z]+$ ]]; do engines+=("$1") && shift; done
[ ${#engines[@]} -gt 0 ] || read -ra engines < <(python tests/warehouses/engines.py list)

# install ENGINE FILE: prints the engine's folder. Run it in a subshell.
install() {
  set -e
  # Root runs PostgreSQL as nobody, who may not be able to enter the checkout.
  if [ "$1" = postgres ] && [ "$(id -u)" = 0 ]; then
    environments=/var/cache/steelyard
    umask 022
  fi
  use_environment "$2"
  echo "$environment"
}

for engine in "${engines[@]}"; do
  file=$root/tests/warehouses/environments/$engine.yml
  [ ! -e "$file" ] || export "STEELYARD_HOME_OF_$engine=$(install "$engine" "$file")"
done

[ "$mode" = serve ] && exec python tests/warehouses/engines.py serve "${engines[@]}"
(build build steelyard)
[ "$mode" = bench ] && exec python bench/warehouses.py "${engines[@]}"
STEELYARD_WAREHOUSES=${engines[*]} pytest -q tests/warehouses "$@"
