import click


@click.command("lsp")
# Many clients pass it unasked.
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def command() -> None:
    """Run the language server for an editor, over stdin and stdout."""
    from locator_lsp.main import serve

    serve()
