import click


@click.command("lsp")
@click.option("--stdio", is_flag=True, expose_value=False, help="Changes nothing. Many editors pass it.")
def command() -> None:
    """Run the language server for an editor, over stdin and stdout."""
    from locator_lsp.main import serve  # noqa: PLC0415

    serve()
