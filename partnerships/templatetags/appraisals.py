from django import template

from partnerships.models.schemes import figure
from partnerships.wording import change_in_words, grades_in_words

register = template.Library()
register.filter(figure)
register.filter(change_in_words)
register.filter(grades_in_words)
