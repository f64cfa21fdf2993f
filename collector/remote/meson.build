remote_sources = files(
  'agent.c',
  'deploy.c',
  'home.c',
  'kit.c',
  'link.c',
  'relay.c',
  'streams-far.c',
  'streams-near.c',
)
