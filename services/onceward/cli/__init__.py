"""The `onceward` command. Its modules import little until a command runs, so help is quick."""
