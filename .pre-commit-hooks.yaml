- id: numlift-check
  name: numlift check
  description: Fails while the changed files are not READY for a GPU runtime. Runs none of their code.
  entry: numlift check
  language: system
  types_or: [python, jupyter]
  require_serial: true
