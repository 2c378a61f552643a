from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from gradcast.accounts.access import account_of, for_office
from mining.charts import comparison_charts
from mining.models import Comparison
from mining.verdict import how_tested


@for_office
def comparison_detail(request: HttpRequest, pk: int) -> HttpResponse:
    comparison = get_object_or_404(Comparison.objects.visible_to(account_of(request)), pk=pk)
    study, figures = comparison.load_study(), comparison.results[0]["evaluation"]
    known = {each.code: each for each in study.classes()}
    names = [known[code].name if code in known else code for code in figures["classes"]]
    adverse = [
        i for i, code in enumerate(figures["classes"]) if code in known and known[code].adverse
    ]
    positions = {str(position): position for position in range(len(names))}
    chosen = positions.get(request.GET.get("class", ""), min(adverse, default=0))
    context = {
        "comparison": comparison,
        "study": study,
        "how_tested": how_tested(figures, study),
        "base_rate": figures["base_rate"],
        "results": sorted(comparison.results, key=lambda each: each["evaluation"]["log_loss"]),
        "names": names,
        "chosen": chosen,
        "charts": comparison_charts(comparison, names, chosen),
    }
    return render(request, "mining/comparison.html", context)
