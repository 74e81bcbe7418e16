- id: numlift-check
  name: numlift check
  description: Fails on code that will not scale on a GPU runtime. Runs none of it.
  entry: numlift check --fail-on findings --force-exclude
  language: system
  types_or: [python, jupyter]
  require_serial: true
