greeting: hello
# Seatrial always serves this image, which only sleeps, so the examples need no build.
image: seatrial.local/probe:1
