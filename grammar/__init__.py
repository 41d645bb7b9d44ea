"""What is possible: terms, grammars, the chart and the bundled domains."""
