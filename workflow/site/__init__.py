"""The workbench as a static site. The build hook imports this package, so it needs the standard library alone."""
