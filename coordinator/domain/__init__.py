"""Pure decisions: state, rules, proposals, approval and the next effects. No I/O."""
