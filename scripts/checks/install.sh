# The archive, the wheel and `pip install git+file://...`, each used where the checkout and its environments can't be
# seen. The last builds what is committed. It uses the machine's own python3, cmake and c++. Arguments go to pytest.
rm -rf dist
./package
STEELYARD_ENVIRONMENTS=$environments STEELYARD_USERS_PATH=${PATH#*:} \
  STEELYARD_USERS_TOOLS=$(home_of tests/install/environment.yml) STEELYARD_HIDER=$(home_of environment.yml)/bin/bwrap \
  pytest -q tests/install "$@"
