# Every linter and type checker. Arguments narrow clang-tidy to the paths that hold one of them.
git ls-files -z '*.cpp' '*.h' | xargs -0 clang-format --dry-run --Werror
ruff format --quiet --check
ruff check --quiet
git ls-files -z '*.py' ':!tests' | xargs -0 -r mypy
(source scripts/web.sh && use_web_tools && prettier --check --log-level warn . && tsc && eslint --max-warnings 0)

(build_with_python build.ninja)
toolchain=$(home_of environment.yml)
run-clang-tidy -quiet -hide-progress -p build -j "${STEELYARD_JOBS:-0}" \
  -extra-arg=--gcc-toolchain="$toolchain" -extra-arg=-idirafter"$toolchain/include" "$@"
