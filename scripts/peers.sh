# use_peers FOLDER: builds the program, and installs the npm packages of tests/peers/FOLDER beside Node and Python.
use_peers() {
  (build build steelyard)
  use_environment "$root/tests/peers/environment.yml"
  npm install --prefix "$root/tests/peers/$1" --ignore-scripts --no-package-lock --no-audit --no-fund --silent
}
