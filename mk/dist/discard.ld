/* Nothing in these programs unwinds, and the tables are a tenth of their size. */
SECTIONS { /DISCARD/ : { *(.eh_frame) } } INSERT BEFORE .text;
