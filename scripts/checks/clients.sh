# The real Codex, Claude Code and OpenCode, set up by `mcp setup` and driven by a scripted model. Linux only; the
# programs take 900 MB. Arguments go to pytest.
source scripts/peers.sh
use_peers agents

# A network with only loopback, and an empty environment: the programs can reach nothing else, and inherit nothing.
isolated=(unshare --net)
[ "$(id -u)" = 0 ] || isolated+=(--map-root-user)
"${isolated[@]}" env -i PATH="$environment/bin:/usr/sbin:/usr/bin:/sbin:/bin" STEELYARD_PEERS=1 \
  sh -c 'ip link set lo up && exec pytest -q tests/peers/agents "$@"' sh "$@"
