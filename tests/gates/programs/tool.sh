#!/bin/sh
printf '%s\n' "$1" >>"$RAN"
case $1 in *fail*) exit 1 ;; esac
