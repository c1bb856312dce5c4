<?php

class Tally
{
    public $count;
}

$tally = new Tally();
unset($tally->count);
set_error_handler(function () use ($tally) {
    $tally->count = 5;
});
$tally->count++;
var_dump($tally->count);
