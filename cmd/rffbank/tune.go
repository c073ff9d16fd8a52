package main

type tuneCommand struct{}
