"""The package version, which the build backend reads from here."""

VERSION = "0.3.0"
