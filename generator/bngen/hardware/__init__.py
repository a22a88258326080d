"""The field coprocessor: its variants, and its Verilog. Nothing here depends on a curve."""
