from docseam.cli import main

main()
