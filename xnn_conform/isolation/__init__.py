"""Running a backend outside this process, so that a crash or a hang is an outcome like any other."""
