from facegender.commands.cli import main

main()
