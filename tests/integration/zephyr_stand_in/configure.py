"""configure.py MODULE CONF...: writes autoconf.h and configuration.cmake in the working folder."""

import os
import sys
from pathlib import Path

import kconfiglib
import yaml

module, *fragments = map(Path, sys.argv[1:])
build = yaml.safe_load((module / "zephyr/module.yml").read_text())["build"]
os.environ["MODULE_KCONFIG"] = str(module / build["kconfig"])
os.environ["KCONFIG_WARN_UNDEF"] = os.environ["KCONFIG_WARN_UNDEF_ASSIGN"] = "y"
tree = kconfiglib.Kconfig(str(Path(__file__).with_name("Kconfig")))
tree.warn_assign_override = False
for fragment in fragments:
    tree.load_config(str(fragment), replace=False)
if tree.warnings:
    sys.exit("Zephyr stops at a Kconfig warning")

tree.write_autoconf("autoconf.h")
values = {f"CONFIG_{x.name}": x.str_value for x in tree.unique_defined_syms if x.str_value != "n"}
values["module_cmake_folder"] = module / build["cmake"]
Path("configuration.cmake").write_text("".join(f'set({k} "{v}")\n' for k, v in values.items()))
