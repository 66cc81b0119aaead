# Who may call. A server reads each key from the variable that is named; `--as NAME` needs none of them.
keys:
  - {name: erin, key_env: ERIN_KEY, attributes: {regions: [east]}}
  - {name: fiona, key_env: FIONA_KEY, roles: [finance]}
  - {name: portal, key_env: PORTAL_KEY, trusted_proxy: true}
