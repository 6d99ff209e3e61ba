from toolcut.cli import main

main()
