from mumford.cli import main

main()
