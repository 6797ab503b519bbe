from plusphase_app.cli.main import main

main()
