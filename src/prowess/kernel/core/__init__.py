"""Tables, heap, tasks, messages, tags and math, on which all gameplay rules are built."""
