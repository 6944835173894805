from scionmt.cli import main

main()
