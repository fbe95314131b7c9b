from breachclock.cli import main

main()
