# Checks: mypy (typecheck), ruff (lint) and pytest (test).
tools: python
checks:
  - .venv/bin/python -m mypy
  - .venv/bin/ruff check
  - .venv/bin/python -m pytest
files:
  .gitignore: ".venv/\n__pycache__/\n.*_cache/\n"
  pyproject.toml: |
    [project]
    name = "shop"
    version = "1.0"

    [tool.mypy]
    files = ["shop"]

    [tool.ruff.lint]
    select = ["E", "F"]

    [tool.pytest.ini_options]
    pythonpath = ["."]
  shop/__init__.py: ""
  shop/price.py: |
    def total(price: int, count: int) -> int:
        return price * count
  tests/test_price.py: |
    from shop.price import total


    def test_multiplies():
        assert total(4, 3) == 12
