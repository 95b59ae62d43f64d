"""The programs that Onceward is compared with. Each runs in a process of its own."""
