"""The coprocessor's system under Verilator and Yosys."""
