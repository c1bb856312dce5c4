<?php

function declares($argument)
{
    eval('class Broken { function __toString($extra) {} }');
}

declares([new stdClass()]);
