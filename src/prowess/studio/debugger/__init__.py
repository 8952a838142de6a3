"""The debugger of one world: sessions, history, the inspector, the combat log and the sandbox."""
