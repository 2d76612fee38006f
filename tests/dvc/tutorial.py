"""Following docs/tutorial.md."""

import re


def blocks(tutorial):
    """Each block's language and text."""
    return re.findall(r"```(\w+)\n(.*?)```", tutorial, re.DOTALL)


def write_code(project, block):
    """Its first line names the file. A registry's block is one more entry."""
    name, _, code = block.partition("\n")
    path = project / name.removeprefix("# ")
    if path.name == "registry.py":
        code = path.read_text().replace("    },\n)", f"        {code}    }},\n)")
    path.write_text(code)
