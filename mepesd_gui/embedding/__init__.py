"""Simulators of hiding methods: one module a method, one solver, one sampler."""
