# Checks that call tools which only the suite's own fixture server has.
server: []
